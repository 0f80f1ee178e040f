cmake_minimum_required(VERSION 3.16)
project(flag LANGUAGES CXX)

find_package(sundog REQUIRED)
add_executable(flag flag.cpp)
target_link_libraries(flag PRIVATE sundog::sundog)
