/** Notices that a hub is older than what its members run, or new to them, and holds delivery until that is accepted. */
@NullMarked
package dev.flotilla.recovery;

import org.jspecify.annotations.NullMarked;
