/** What users write to place, change and limit their objects. */
@NullMarked
package dev.flotilla.api.policy;

import org.jspecify.annotations.NullMarked;
