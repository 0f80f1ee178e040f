# What `cmake --install` puts where. Each component is a Debian package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(bundle_folder ${CMAKE_INSTALL_LIBDIR}/sundog)
if(SUNDOG_HAS_AVX2 AND NOT SUNDOG_PORTABLE)
  add_library(sundog_processor_check OBJECT cmake/processor_check.cpp)
endif()

# The search path is relative, and is an RPATH because a RUNPATH would not serve the bundled libraries' own needs.
function(sundog_make_relocatable target folder)
  cmake_path(ABSOLUTE_PATH bundle_folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE bundle)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH bundle BASE_DIRECTORY ${folder})
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "$ORIGIN/${bundle};$ORIGIN/${bundle}/denoiser/lib" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  target_link_libraries(${target} PRIVATE $<TARGET_NAME_IF_EXISTS:sundog_processor_check>)
  set(installed_binaries ${installed_binaries} $<TARGET_FILE:${target}> PARENT_SCOPE)
endfunction()

sundog_make_relocatable(sundog ${CMAKE_INSTALL_BINDIR})
sundog_make_relocatable(sundog-read ${CMAKE_INSTALL_BINDIR})
install(TARGETS sundog sundog-read COMPONENT program)
install(TARGETS sundog_checked LIBRARY DESTINATION ${bundle_folder} COMPONENT program)
# The denoiser, if ./run has fetched it. Its libraries look for each other in ../lib. It is under the Apache licence.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/.oidn/lib DESTINATION ${bundle_folder}/denoiser COMPONENT program OPTIONAL)
install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION ${bundle_folder}/denoiser RENAME LICENSE
        COMPONENT program OPTIONAL)
set(manual ${PROJECT_BINARY_DIR}/manual)
install(FILES ${manual}/sundog.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES ${manual}/sundog.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME sundog
        COMPONENT program)
install(FILES ${manual}/sundog.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d COMPONENT program)
# Debian's zsh looks in site-functions under /usr/local, but only in vendor-completions under /usr.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"^/usr/?$\" AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  set(data \"${CMAKE_INSTALL_DATADIR}\")
  cmake_path(ABSOLUTE_PATH data BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
  file(INSTALL \"${manual}/_sundog\" DESTINATION \"\${data}/zsh/\${folder}\")" COMPONENT program)
install(FILES README.md LICENSE TYPE DOC COMPONENT program)
# The program has Dear ImGui and a font built in.
foreach(package libimgui-dev fonts-dejavu-core)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/bundled/${package}
          COMPONENT program OPTIONAL)
endforeach()
install(DIRECTORY docs TYPE DOC COMPONENT program)

if(TARGET sundog-view)
  sundog_make_relocatable(sundog-view ${CMAKE_INSTALL_BINDIR})
  install(TARGETS sundog-view COMPONENT viewer)
endif()

if(SUNDOG_LIBRARY)
  sundog_make_relocatable(sundog_library ${CMAKE_INSTALL_LIBDIR})
  install(TARGETS sundog_library EXPORT sundog LIBRARY COMPONENT library FILE_SET HEADERS COMPONENT library
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  # The library has its own copy of the helper, so that neither package needs the other.
  set_property(TARGET sundog-read APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  install(TARGETS sundog-read DESTINATION ${bundle_folder} COMPONENT library)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sundog)
  install(EXPORT sundog NAMESPACE sundog:: FILE sundogConfig.cmake DESTINATION ${package_folder} COMPONENT library)
  write_basic_package_version_file(sundogConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES ${PROJECT_BINARY_DIR}/sundogConfigVersion.cmake DESTINATION ${package_folder} COMPONENT library)
  install(DIRECTORY examples TYPE DOC COMPONENT library)
endif()

# Only the tarball has this component.
install(CODE "
  set(binaries \"${installed_binaries}\")
  set(bundle_folder \"${bundle_folder}\")
  set(licence_folder \"${CMAKE_INSTALL_DOCDIR}/bundled\")
  include(\"${CMAKE_CURRENT_LIST_DIR}/bundle_libraries.cmake\")" COMPONENT bundle EXCLUDE_FROM_ALL)
