/** A hub and its members on this machine: real etcd and Kubernetes servers as child processes, and simulated nodes. */
@NullMarked
package dev.flotilla.sandbox;

import org.jspecify.annotations.NullMarked;
