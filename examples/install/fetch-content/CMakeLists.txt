cmake_minimum_required(VERSION 3.21)
project(server C)

set(NEARCAST_URL "" CACHE STRING "The git URL of Nearcast")
add_executable(server ../main.c)

include(FetchContent)
FetchContent_Declare(nearcast GIT_REPOSITORY ${NEARCAST_URL} GIT_TAG main)
FetchContent_MakeAvailable(nearcast)
target_link_libraries(server PRIVATE nearcast::nearcast)
