/** Connections to API servers: requests, discovery, lists and watches. */
@NullMarked
package dev.flotilla.kube.client;

import org.jspecify.annotations.NullMarked;
