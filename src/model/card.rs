//! Task cards.
