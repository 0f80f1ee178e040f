// sundog._core: the library's calls as they are, each without the GIL. A handle is its key.
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <thread>

#include "python/binding/arguments.h"
#include "sundog/session.h"

namespace sundog::python {
namespace {

using Key = uint64_t;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;
using Path = std::filesystem::path;

/// Arguments that Python has converted already, so that a call needs no GIL.
struct Options {
  Properties properties;
};

/// Runs a render without the GIL, and ends it once a signal's handler raises. Only the calling thread may run those.
Frames interruptibly(const std::function<Frames(const Session::OnProgress&)>& render) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds patience(50);
  std::optional<nb::python_error> raised;
  std::optional<Frames> frames;
  {
    const nb::gil_scoped_release unlocked;
    frames = render([&, caller = std::this_thread::get_id(), next = Clock::now() + patience](double /*done*/) mutable {
      if (!raised && std::this_thread::get_id() == caller && Clock::now() > next) {
        const nb::gil_scoped_acquire locked;
        if (PyErr_CheckSignals() != 0) raised.emplace();
        next = Clock::now() + patience;
      }
      return !raised;
    });
  }
  if (raised) throw std::move(*raised);
  return *frames;
}

/// Without its first axis.
ArrayView part_of(ArrayView array, int64_t index) {
  if (array.strides.empty() || index < 0 || index >= array.shape.front())
    throw nb::index_error("the index is out of range");
  array.data =
      static_cast<const char*>(array.data) + index * array.strides.front() * (dlpack_type(array.type).bits / 8);
  array.shape.erase(array.shape.begin());
  array.strides.erase(array.strides.begin());
  return array;
}

ArrayView without_lone_channel(ArrayView array) {
  if (array.shape.back() != 1) return array;
  array.shape.pop_back();
  array.strides.pop_back();
  return array;
}

/// Names come from files, which need not be UTF-8.
nb::bytes bytes_of(const std::string& text) { return nb::bytes(text.data(), text.size()); }

void bind_arrays(nb::module_& module) {
  nb::class_<Options>(module, "Options").def("__init__", [](Options* self, const nb::dict& values) {
    new (self) Options{to_properties(values)};
  });
  nb::class_<ArrayView>(module, "Array")
      .def(
          "__init__",
          [](ArrayView* self, nb::handle value, const std::string& name) {
            new (self) ArrayView(to_array(value, name));
          },
          nb::arg().none(), nb::arg())
      .def_ro("shape", &ArrayView::shape)
      .def_ro("gpu", &ArrayView::gpu)
      .def_prop_ro("type", [](const ArrayView& self) { return static_cast<int>(self.type); })
      .def("part", part_of)
      .def("to_host", to_host, Unlocked())
      .def("tensor", shared_with_python<nb::array_api>)
      .def("numpy", shared_with_python<nb::numpy>);
}

template <class SomeView>
auto state_of(SomeView& view) {
  auto& [eye, target, up, fov, ortho, lens_radius, focus] = view.viewpoint;
  return std::tie(eye, target, up, fov, ortho, lens_radius, focus, view.intrinsics, view.width, view.height,
                  view.distortion, view.fisheye_degrees, view.is_panorama, view.image_name);
}

using ViewState = std::tuple<Point, Point, Point, double, double, double, double, std::vector<double>, int, int,
                             std::vector<double>, double, bool, Path>;

void bind_views(nb::module_& module) {
  nb::class_<Viewpoint>(module, "Viewpoint").def(nb::init<Point, Point, Point, double, double, double, double>());
  nb::class_<View>(module, "View")
      .def(nb::init<Viewpoint, std::vector<double>, int, int, std::vector<double>, double, bool>())
      .def("__getstate__", [](const View& self) { return ViewState(state_of(self)); })
      .def("__setstate__", [](View& self, const ViewState& state) { state_of(*new (&self) View) = state; })
      .def_prop_ro("image_name", [](const View& self) { return bytes_of(self.image_name); })
      .def_ro("width", &View::width)
      .def_ro("height", &View::height)
      .def_prop_rw("world_to_camera", &View::world_to_camera, &View::set_world_to_camera)
      .def("intrinsics_for", &View::intrinsics_for)
      .def("check", &View::check)
      .def_static(
          "read",
          [](const Path& path, int columns, int rows) {
            std::vector<std::string> warnings;
            std::vector<View> views = View::read(path, warnings, columns, rows);
            return std::pair(std::move(views), std::move(warnings));
          },
          Unlocked());
}

void bind_world(nb::module_& module) {
  nb::class_<World> world(module, "World");
  const auto bind = [&world](const char* name, const auto& call) { world.def(name, call, Unlocked()); };
  world.def(nb::init<>());
  world.def_static(
      "load",
      [](const std::vector<Path>& inputs, const Options& options) {
        return World::load({inputs.begin(), inputs.end()}, options.properties);
      },
      Unlocked());
  bind("take_warnings", [](World& self) {
    std::vector<std::string> warnings = self.warnings();
    self.clear_warnings();
    return warnings;
  });
  bind("add_mesh", [](World& self, const ArrayView& positions, const ArrayView& triangles, const ArrayView& normals,
                      const ArrayView& uvs, const ArrayView& colors, bool is_smooth) {
    return self.add_mesh({positions, triangles, normals, uvs, colors, is_smooth}).key;
  });
  bind("positions", [](World& self, Key mesh) { return self.positions({mesh}); });
  bind("set_positions", [](World& self, Key mesh, const ArrayView& positions, const ArrayView& normals) {
    self.set_positions({mesh}, positions, normals);
  });
  bind("remove_mesh", [](World& self, Key mesh) { self.remove(MeshId{mesh}); });
  bind("add_material", [](World& self, const Options& options) { return self.add_material(options.properties).key; });
  bind("set_material", [](World& self, Key material, const Options& options) {
    self.set_material(MaterialId{material}, options.properties);
  });
  bind("remove_material", [](World& self, Key material) { self.remove(MaterialId{material}); });
  bind("add_instance", [](World& self, Key mesh, const Pose& pose) { return self.add_instance({mesh}, {}, pose).key; });
  bind("add_input", [](World& self, const Path& input, const Pose& pose, const Options& options) {
    return self.add_input(input, pose, options.properties).key;
  });
  bind("add_volume", [](World& self, const ArrayView& density, const Options& options, const Pose& pose) {
    return self.add_volume(density, options.properties, pose).key;
  });
  bind("set_density",
       [](World& self, Key instance, const ArrayView& density) { self.set_density({instance}, density); });
  bind("set_options",
       [](World& self, Key instance, const Options& options) { self.set_options({instance}, options.properties); });
  bind("pose", [](World& self, Key instance) { return self.pose({instance}); });
  bind("set_pose", [](World& self, Key instance, const Pose& pose) { self.set_pose({instance}, pose); });
  bind("dress",
       [](World& self, Key instance, Key material) { self.set_material(InstanceId{instance}, MaterialId{material}); });
  bind("material_count", [](World& self, Key instance) { return self.material_count({instance}); });
  bind("edit_material", [](World& self, Key instance, size_t index, const Options& options) {
    self.edit_material({instance}, index, options.properties);
  });
  bind("object_ids", [](World& self, Key instance) { return self.object_ids({instance}); });
  bind("remove_instance", [](World& self, Key instance) { self.remove(InstanceId{instance}); });
  bind("add_light", [](World& self, const Options& options) { return self.add_light(options.properties).key; });
  bind("set_light",
       [](World& self, Key light, const Options& options) { self.set_light({light}, options.properties); });
  bind("remove_light", [](World& self, Key light) { self.remove(LightId{light}); });
  bind("set_environment", [](World& self, const Options& options) { self.set_environment(options.properties); });
  bind("edit_environment", [](World& self, const Options& options) { self.edit_environment(options.properties); });
  bind("remove_environment", &World::remove_environment);
  bind("set_lighting", [](World& self, const Options& options) { self.set_lighting(options.properties); });
  bind("save", [](World& self, const Path& path, const Options& options, const std::vector<View>& camera) {
    self.save(path, options.properties, camera.empty() ? nullptr : camera.data());
  });
}

void bind_rendering(nb::module_& module) {
  nb::class_<Session>(module, "Session")
      .def(
          "__init__",
          [](Session* self, World& world, const Options& options) { new (self) Session(world, options.properties); },
          Unlocked())
      .def("commit", &Session::commit, Unlocked())
      .def_prop_ro("device_name", &Session::device_name)
      .def("render", [](Session& self, const std::vector<View>& cameras, const Options& options) {
        return interruptibly([&](const Session::OnProgress& on_progress) {
          return cameras.empty() ? self.render_framed(options.properties, on_progress)
                                 : self.render_views(cameras, options.properties, on_progress);
        });
      });
  nb::class_<ObjectInfo>(module, "ObjectInfo")
      .def_ro("id", &ObjectInfo::id)
      .def_ro("pose", &ObjectInfo::pose)
      .def_prop_ro("name", [](const ObjectInfo& self) { return bytes_of(self.name); })
      .def_prop_ro("label", [](const ObjectInfo& self) { return bytes_of(self.label); });
  nb::class_<Frames>(module, "Frames")
      .def("__len__", &Frames::size)
      .def("rgb", &Frames::rgb, Unlocked())
      .def("rgba", &Frames::rgba, Unlocked())
      .def("srgb", &Frames::srgb, Unlocked())
      .def(
          "plane",
          [](const Frames& self, const std::string& name) {
            return without_lone_channel(name.ends_with("-id") ? self.ids(name) : self.pass(name));
          },
          Unlocked())
      .def("objects", &Frames::objects, Unlocked())
      .def("boxes", &Frames::boxes, Unlocked())
      .def("view", &Frames::view)
      .def("save", &Frames::save, Unlocked())
      .def("save_video", &Frames::save_video, Unlocked());
}

/// nanobind's own exceptions, and std::bad_alloc, keep their usual types.
void translate_errors(nb::module_& module) {
  const nb::exception<std::runtime_error> error(module, "Error", PyExc_RuntimeError);
  error.attr("__module__") = "sundog";
  error.attr("__doc__") = "A bad file, or a failure of the device.";
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const BadArgument& mistake) {
      PyErr_SetString(PyExc_ValueError, mistake.what());
    }
  });
}

}  // namespace
}  // namespace sundog::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): the macro's
  using namespace sundog::python;
  // Scenes that are alive when the interpreter ends are no mistake.
  nb::set_leak_warnings(false);
  module.def("version", sundog::version);
  translate_errors(module);
  bind_arrays(module);
  bind_views(module);
  bind_world(module);
  bind_rendering(module);
}
