target_sources(sundog_app PRIVATE denoiser.cpp files.cpp metadata.cpp oidn.cpp straight_alpha.cpp)
target_link_libraries(sundog_app PRIVATE ${CMAKE_DL_LIBS})
