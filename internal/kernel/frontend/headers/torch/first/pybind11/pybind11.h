// Enough of pybind11 for a PYBIND11_MODULE block to compile, and to name its functions. It never
// runs.
#pragma once

namespace pybind11 {

struct arg {
  explicit arg(const char *) {}
  template <class Value> arg &operator=(Value &&) { return *this; }
  arg &noconvert(bool = true) { return *this; }
  arg &none(bool = true) { return *this; }
};

struct none {};
struct kw_only {};
struct gil_scoped_release {};
struct gil_scoped_acquire {};
template <class...> struct call_guard {};
template <class...> struct init {};

struct module_ {
  template <class... Rest> module_(Rest &&...) {}
  template <class... Rest> module_ &def(Rest &&...) { return *this; }
  template <class... Rest> module_ &def_readwrite(Rest &&...) { return *this; }
  template <class... Rest> module_ &def_readonly(Rest &&...) { return *this; }
  template <class... Rest> module_ &def_submodule(Rest &&...) { return *this; }
  template <class... Rest> module_ &value(Rest &&...) { return *this; }
  module_ &export_values() { return *this; }
  arg attr(const char *name) { return arg(name); }
  arg doc() { return arg(""); }
};
using module = module_;
template <class, class...> class class_ : public module_ { // as PyTorch declares it
  using module_::module_;
};
template <class> using enum_ = module_;

namespace literals {
inline arg operator""_a(const char *name, decltype(sizeof 0)) { return arg(name); }
} // namespace literals

} // namespace pybind11

namespace py = pybind11;

#define PYBIND11_MODULE(name, variable, ...)                                                       \
  __attribute__((used)) static void irsift_python_module(pybind11::module_ &variable)
