/** Counts the replicas that fit in a member, node by node and within its quotas. */
@NullMarked
package dev.flotilla.room;

import org.jspecify.annotations.NullMarked;
