/** Member clusters, and the policies that act on their conditions. */
@NullMarked
package dev.flotilla.api.cluster;

import org.jspecify.annotations.NullMarked;
