cmake_minimum_required(VERSION 3.16)
project(orbit LANGUAGES CXX)

find_package(sundog 0.1 REQUIRED)
add_executable(orbit orbit.cpp)
target_link_libraries(orbit PRIVATE sundog::sundog)
