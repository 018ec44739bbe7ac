# The layout of an installed package. `cargo xtask package` makes the SDK archives with it too.

set(NEARCAST_INSTALL_LIBDIR lib CACHE STRING "Where under the prefix Nearcast's libraries go")
set(libdir ${NEARCAST_INSTALL_LIBDIR})
if(nearcast_import)
  set(shared_libdir bin)
else()
  set(shared_libdir ${libdir})
endif()

install(DIRECTORY include/ DESTINATION include)
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION share/doc/nearcast)
install(FILES "${libraries}/${nearcast_static}" DESTINATION ${libdir})
if(NEARCAST_PREBUILT OR NOT (NEARCAST_STATIC AND CMAKE_CROSSCOMPILING))
  install(PROGRAMS "${libraries}/${nearcast_shared}" DESTINATION ${shared_libdir})
  if(nearcast_import)
    install(FILES "${libraries}/${nearcast_import}" DESTINATION ${libdir})
    install(FILES "${libraries}/nearcast.dll.lib" DESTINATION ${libdir} OPTIONAL)
  endif()
endif()

# Each file finds the prefix from its own place, so the package can be unpacked anywhere.
string(REGEX REPLACE "[^/]+" ".." libdir_to_prefix ${libdir})
list(TRANSFORM nearcast_system_libraries PREPEND -l OUTPUT_VARIABLE system_flags)
list(JOIN system_flags " " system_flags)
configure_file(bindings/cmake/nearcast.pc.in nearcast.pc @ONLY)
configure_file(bindings/cmake/nearcast-config.cmake.in nearcast-config.cmake @ONLY)
include(CMakePackageConfigHelpers)
if(PROJECT_VERSION_MAJOR EQUAL 0)
  set(compatibility SameMinorVersion)
else()
  set(compatibility SameMajorVersion)
endif()
# CMake's own file compares only the versions. Ours includes it, and compares the platforms.
write_basic_package_version_file(nearcast-version.cmake COMPATIBILITY ${compatibility} ARCH_INDEPENDENT)
configure_file(bindings/cmake/nearcast-config-version.cmake.in nearcast-config-version.cmake @ONLY)

install(FILES "${PROJECT_BINARY_DIR}/nearcast.pc" DESTINATION ${libdir}/pkgconfig)
install(FILES
  "${PROJECT_BINARY_DIR}/nearcast-config.cmake"
  "${PROJECT_BINARY_DIR}/nearcast-config-version.cmake"
  "${PROJECT_BINARY_DIR}/nearcast-version.cmake"
  bindings/cmake/nearcast-targets.cmake
  DESTINATION ${libdir}/cmake/nearcast)
