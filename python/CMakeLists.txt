# The wheel's contents. It is configured by pip, through pyproject.toml.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS binding/arguments.cpp binding/module.cpp)
target_compile_features(_core PRIVATE cxx_std_20)
target_compile_options(_core PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/library/include)
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/native BUILD_WITH_INSTALL_RPATH ON)
if(DEFINED ENV{SUNDOG_WARNINGS_AS_ERRORS})
  set_target_properties(_core PROPERTIES COMPILE_WARNING_AS_ERROR ON)
endif()

if(SUNDOG_PREBUILT)
  set(built ${SUNDOG_PREBUILT})
  target_link_libraries(_core PRIVATE ${built}/libsundog.so)
else()
  set(built ${PROJECT_BINARY_DIR})
  target_link_libraries(_core PRIVATE sundog_library)
  add_dependencies(_core sundog sundog_checked)
endif()

install(TARGETS _core LIBRARY DESTINATION sundog COMPONENT python)
# A wheel has no links, so the library takes its soname.
install(PROGRAMS ${built}/libsundog.so.${PROJECT_VERSION} RENAME libsundog.so.0.1 DESTINATION sundog/native COMPONENT python)
install(PROGRAMS ${built}/sundog ${built}/sundog-read ${built}/libsundog-checked.so DESTINATION sundog/native COMPONENT python)
# The program has Dear ImGui and a font built in.
foreach(package libimgui-dev fonts-dejavu-core)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION sundog/native/licences/${package} COMPONENT python OPTIONAL)
endforeach()
