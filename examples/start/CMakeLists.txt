cmake_minimum_required(VERSION 3.21)
project(server CXX)

set(NEARCAST_STATIC ON)
add_subdirectory(../nearcast nearcast)

add_executable(server main.cpp)
target_compile_features(server PRIVATE cxx_std_17)
target_link_libraries(server PRIVATE nearcast::nearcast)
