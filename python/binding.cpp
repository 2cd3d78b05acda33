// kvcalc._core. As in the wasm module, text and bytes go in and JSON text comes out.
#include <pybind11/pybind11.h>

#include "api/trace_session.hpp"
#include "kvcalc.hpp"

PYBIND11_MODULE(_core, module) {
  using kvcalc::TraceSession;
  module.def("respond", &kvcalc::respond);
  pybind11::class_<TraceSession>(module, "TraceSession")
      .def(pybind11::init())
      .def("open", &TraceSession::open)
      .def("feed", &TraceSession::feed)
      .def("close", &TraceSession::close)
      .def("answer", &TraceSession::answer);
}
