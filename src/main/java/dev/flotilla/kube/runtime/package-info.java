/** What runs controllers: their lifecycle, work queues, lanes and workers. */
@NullMarked
package dev.flotilla.kube.runtime;

import org.jspecify.annotations.NullMarked;
