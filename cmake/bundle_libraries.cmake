# Run at install time: copies the shared libraries that `binaries` need, with their licences. The C and C++ runtimes
# stay the system's, and so do X11 and OpenGL, which must match its drivers.
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${binaries} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so" "^lib(X|xcb|wayland|GL|OpenGL|EGL)")

foreach(library IN LISTS libraries)
  file(INSTALL ${library} DESTINATION "${CMAKE_INSTALL_PREFIX}/${bundle_folder}" FOLLOW_SYMLINK_CHAIN)
  file(REAL_PATH ${library} real)
  cmake_path(GET real FILENAME name)
  # A library's own RUNPATH would hide the program's RPATH from it.
  file(RPATH_REMOVE FILE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${bundle_folder}/${name}")
  execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  if(owner AND EXISTS /usr/share/doc/${owner}/copyright)
    file(INSTALL /usr/share/doc/${owner}/copyright DESTINATION "${CMAKE_INSTALL_PREFIX}/${licence_folder}/${owner}")
  else()
    message(WARNING "${name} is bundled without its licence, which was not found")
  endif()
endforeach()
