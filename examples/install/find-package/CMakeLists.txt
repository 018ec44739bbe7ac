cmake_minimum_required(VERSION 3.21)
project(server CXX)

add_executable(server ../main.cpp)
target_compile_features(server PRIVATE cxx_std_17)

find_package(nearcast 0.1 REQUIRED)
target_link_libraries(server PRIVATE nearcast::nearcast)

if(WIN32 AND NOT NEARCAST_STATIC)
  add_custom_command(TARGET server POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:nearcast::shared> $<TARGET_FILE_DIR:server>)
endif()
