/** The hub's objects as the controllers share them: templates, bindings, Works and Events. */
@NullMarked
package dev.flotilla.kube.hub;

import org.jspecify.annotations.NullMarked;
