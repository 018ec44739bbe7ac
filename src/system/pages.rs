//! Hands freed memory back to the system.

/// glibc keeps freed pages resident until it is asked. Asking walks the host's whole heap, so it is
/// for when a megabyte or more has just been freed.
#[cold]
pub(crate) fn release_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free, under the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// The same, after the room for this many items was freed, if they made about a megabyte.
pub(crate) fn release_pages_of(items: usize) {
    if items >= 16_384 {
        release_free_pages();
    }
}
