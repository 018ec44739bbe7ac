# Nearcast's imported targets, for a checkout and for an installed package alike.

# Sets the names of the library's files, and the system libraries that the static one needs.
macro(nearcast_describe_platform triple)
  set(nearcast_shared libnearcast.so)
  set(nearcast_soname libnearcast.so)
  set(nearcast_import "")
  set(nearcast_static libnearcast.a)
  set(nearcast_system_libraries "")
  if("${triple}" MATCHES "windows")
    set(nearcast_shared nearcast.dll)
    set(nearcast_import libnearcast.dll.a)
    set(nearcast_system_libraries kernel32 ntdll userenv ws2_32 dbghelp)
    if("${triple}" MATCHES "msvc")
      set(nearcast_import nearcast.dll.lib)
      set(nearcast_static nearcast.lib)
    endif()
  elseif("${triple}" MATCHES "apple")
    set(nearcast_shared libnearcast.dylib)
    set(nearcast_soname @rpath/libnearcast.dylib)
  elseif("${triple}" MATCHES "android")
    set(nearcast_system_libraries dl log unwind m)
  elseif(NOT "${triple}" MATCHES "emscripten")
    set(nearcast_system_libraries util rt pthread m dl)
  endif()
endmacro()

# Defines nearcast::shared, nearcast::static and nearcast::nearcast, which is one of the two.
function(nearcast_add_targets headers libraries shared_libraries)
  add_library(nearcast::shared SHARED IMPORTED ${ARGN})
  set_target_properties(nearcast::shared PROPERTIES
    IMPORTED_LOCATION "${shared_libraries}/${nearcast_shared}"
    INTERFACE_INCLUDE_DIRECTORIES "${headers}")
  if(nearcast_import)
    set_target_properties(nearcast::shared PROPERTIES IMPORTED_IMPLIB "${libraries}/${nearcast_import}")
  else()
    set_target_properties(nearcast::shared PROPERTIES IMPORTED_SONAME "${nearcast_soname}")
  endif()

  add_library(nearcast::static STATIC IMPORTED ${ARGN})
  set_target_properties(nearcast::static PROPERTIES
    IMPORTED_LOCATION "${libraries}/${nearcast_static}"
    INTERFACE_INCLUDE_DIRECTORIES "${headers}"
    INTERFACE_LINK_LIBRARIES "${nearcast_system_libraries}")

  if(NEARCAST_STATIC)
    add_library(nearcast::nearcast ALIAS nearcast::static)
  else()
    add_library(nearcast::nearcast ALIAS nearcast::shared)
  endif()
endfunction()
