//! Advice to the system and the processor about tables that are far larger than a cache.

#![allow(unsafe_code, reason = "the standard library has no way to give this advice")]

pub const HUGE_PAGE_BYTES: usize = 2 << 20;

/// For a table whose probes land all over it: with small pages each one also misses in the processor's page cache.
#[cfg(target_os = "linux")]
pub fn ask_for_huge_pages<T>(room: &mut [T]) {
    let skipped = room.as_ptr().addr().wrapping_neg() % HUGE_PAGE_BYTES;
    let bytes = size_of_val(room).saturating_sub(skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    if bytes > 0 {
        // SAFETY: the range lies inside `room`, and this advice never changes what memory holds. A refusal does no harm.
        unsafe { libc::madvise(room.as_mut_ptr().wrapping_byte_add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn ask_for_huge_pages<T>(_room: &mut [T]) {}

/// Starts to fetch `item` from memory, and does not wait for it.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    let address = std::ptr::from_ref(item);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it changes nothing that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every AArch64 processor has the instruction, and it changes nothing that a program can see.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    _ = address;
}
