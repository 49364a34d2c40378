/** The hub's last word on a deleted Work's copy, for members in either mode. */
@NullMarked
package dev.flotilla.clearance;

import org.jspecify.annotations.NullMarked;
