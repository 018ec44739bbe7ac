//! What the pictures of a world and of an index share.

use std::ffi::c_char;

use nearcast::ffi::picture::*;

use crate::host::*;

/// Options with a chosen frame, and what that frame has earned.
pub(crate) fn framed(host: &mut Host) -> Step<(nearcast_picture_options, Refusal)> {
    host.spend(5000);
    let mut options: nearcast_picture_options = defaults!(host, nearcast_picture_options_init)?;
    let number = |host: &mut Host| {
        let extreme = host.extreme_f64();
        host.rarely(3, 0.0, &[1e-6, 1.0, 300.0, 1e9, 1e18, -1e18, extreme])
    };
    (options.center, options.span) = ([number(host), number(host)], number(host));
    let is_good = options.center.iter().all(|number| number.abs() <= 1e18)
        && (options.span == 0.0 || (1e-6..=1e18).contains(&options.span));
    Ok((options, invalid(!is_good)))
}

/// Asks for the length, then for the picture. `draw` takes a refusal, the room and the count.
pub(crate) fn check(mut draw: impl FnMut(Refusal, &mut [c_char], &mut usize) -> Step) -> Step {
    let mut length = 0;
    match draw(Refusal::of(NEARCAST_ERROR_BUFFER_TOO_SMALL), &mut [], &mut length) {
        Err(NEARCAST_ERROR_BUFFER_TOO_SMALL) => {}
        outcome => return outcome,
    }
    assert!(length <= NEARCAST_PICTURE_CAPACITY as usize);
    let mut svg = Buffer::with_capacity(length, length);
    let outcome = draw(Refusal::NONE, &mut svg.items, &mut svg.count);
    let svg = text(&svg.take(outcome)?);
    assert!(svg.starts_with("<svg") && svg.trim_end().ends_with("</svg>"));
    assert!(!svg.contains("NaN") && !svg.contains("\"inf") && !svg.contains("-inf"), "{svg}");
    Ok(())
}
