class Refusal(ValueError):
    """Input that cannot be answered. The message names the cause and the way out."""

    def __init__(self, message: str, subject: str = "") -> None:
        super().__init__(message)
        self.subject = subject


class BadSetting(Refusal):
    """A setting is unknown or impossible. `subject` is its name."""


class UnknownModel(Refusal):
    """`subject` is neither a preset nor a path. A model on the Hub can be given as its transformers config."""
