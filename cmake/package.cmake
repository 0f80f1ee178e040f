# CPack: Debian packages, and a tarball that brings its libraries.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME sundog-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The sundog authors" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION "")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/package_generators.cmake)
set(CPACK_SUNDOG_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES})
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_VERBATIM_VARIABLES ON)

# NVIDIA's driver is no dependency: a container gets it from its host, and without one the CPU renders.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The denoiser's CUDA device names the driver's library, which dpkg-shlibdeps must find somewhere.
if(TARGET CUDA::cuda_driver)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/driver-stub)
  file(MAKE_DIRECTORY ${CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS})
  file(CREATE_LINK ${CUDA_cuda_driver_LIBRARY} ${CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS}/libcuda.so.1 SYMBOLIC)
endif()
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME sundog)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "sundog-viewer")
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The command line and the viewer for a browser, which need no display.")
set(CPACK_DEBIAN_VIEWER_PACKAGE_NAME sundog-viewer)
set(CPACK_DEBIAN_VIEWER_PACKAGE_DEPENDS "sundog (= ${PROJECT_VERSION}), libgl1")  # GLFW loads it at run time
set(CPACK_DEBIAN_VIEWER_DESCRIPTION "The viewer's window, which needs X11 and OpenGL.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libsundog-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_RECOMMENDS "sundog")  # for its denoiser
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The shared library, its helper program, its header and its CMake package.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_GENERATE_SHLIBS ON)

set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)

include(CPack)
