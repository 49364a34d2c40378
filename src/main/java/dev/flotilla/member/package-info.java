/** A Cluster's registration, connection, health and capacity. */
@NullMarked
package dev.flotilla.member;

import org.jspecify.annotations.NullMarked;
