# Says which of the SDKs in CMAKE_PREFIX_PATH a project for some system and processor would get.
cmake_minimum_required(VERSION 3.21)

# `project` would look for Apple's SDK if it saw several architectures.
set(architectures "${CMAKE_OSX_ARCHITECTURES}")
set(CMAKE_OSX_ARCHITECTURES "")
project(probe LANGUAGES NONE)
set(CMAKE_OSX_ARCHITECTURES "${architectures}")

find_package(nearcast QUIET NO_CMAKE_ENVIRONMENT_PATH NO_SYSTEM_ENVIRONMENT_PATH NO_CMAKE_SYSTEM_PATH)
file(WRITE "${PROJECT_BINARY_DIR}/found.txt" "${nearcast_DIR}")
