/** Who calls and what they may do, as the hub says. */
@NullMarked
package dev.flotilla.admin.security;

import org.jspecify.annotations.NullMarked;
