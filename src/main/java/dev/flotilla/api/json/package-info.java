/** Objects as text: the one JSON configuration, and YAML as Kubernetes reads it. */
@NullMarked
package dev.flotilla.api.json;

import org.jspecify.annotations.NullMarked;
