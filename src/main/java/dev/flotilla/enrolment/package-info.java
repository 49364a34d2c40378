/** An agent's way into the hub: its invitation, its rights, its credential, and the end of all three. */
@NullMarked
package dev.flotilla.enrolment;

import org.jspecify.annotations.NullMarked;
