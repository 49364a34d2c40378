/** Access to API servers: requests, informers and caches, the work queue, writes, events and leader election. */
@NullMarked
package dev.flotilla.kube;

import org.jspecify.annotations.NullMarked;
