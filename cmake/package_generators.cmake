# CPack reads this once for each kind of package.
if(CPACK_GENERATOR STREQUAL DEB)
  list(REMOVE_ITEM CPACK_COMPONENTS_ALL bundle)
else()
  set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
  set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
endif()

if(NOT CPACK_SUNDOG_ARCHITECTURES MATCHES "75.*80.*86.*89.*90.*100.*120")
  message(WARNING "This build lacks native code for some GPUs. `./run package` builds for all.")
endif()
