// Enough of Python for the empty module that many extensions define. It never runs.
#pragma once

using PyObject = struct _object; // as c10 has it too
struct PyModuleDef {
  int m_base;
  const char *m_name, *m_doc;
  long m_size;
  void *m_methods, *m_slots, *m_traverse, *m_clear, *m_free;
};
#define PyModuleDef_HEAD_INIT 0
#define PyMODINIT_FUNC extern "C" PyObject *
inline PyObject *PyModule_Create(PyModuleDef *) { return nullptr; }
