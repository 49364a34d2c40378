/** Lets each member's impersonator account act as those who hold the hub's right on its proxy, and as nobody else. */
@NullMarked
package dev.flotilla.gateway.grant;

import org.jspecify.annotations.NullMarked;
