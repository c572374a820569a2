//! The page module: picks a notice, decides where its copies go, and cuts text for the veil.
//!
//! It holds no state and sets no callback. `js/site/page` calls it, and `js/modules.d.ts` has the
//! types. Each of the features `place`, `spans` and `render` adds its exports, so that a bundle
//! carries only those that it calls.
//!
//! Visitors download this code, so it is `no_std` and never formats.

#![no_std]

extern crate alloc;
#[cfg(not(all(feature = "bundle", target_arch = "wasm32")))]
extern crate std;

pub mod dom;
#[cfg(any(feature = "place", feature = "render"))]
pub mod pick;
#[cfg(feature = "place")]
pub mod place;
#[cfg(feature = "render")]
pub mod render;
#[cfg(feature = "spans")]
pub mod spans;

#[cfg(all(feature = "bundle", target_arch = "wasm32"))]
mod without_std {
    #[global_allocator]
    static ALLOCATOR: rlsf::SmallGlobalTlsf = rlsf::SmallGlobalTlsf::new();

    /// Traps. The guard in `js/site/page/handle.ts` catches that and logs it.
    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo) -> ! {
        core::arch::wasm32::unreachable()
    }
}
