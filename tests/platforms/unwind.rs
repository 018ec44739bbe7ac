//! Stands in for the library, to show that a panic can be caught in one that is linked as it is.

use std::panic;

/// Returns 1 if a panic was caught. The linker looks for a function of this name.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_abi_version() -> u32 {
    panic::set_hook(Box::new(|_| {}));
    panic::catch_unwind(|| panic!("on purpose")).is_err().into()
}
