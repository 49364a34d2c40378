/** Pure rules that the stages share: selectors, affinity, tolerations and apportioning. May touch: {@code api}. */
@NullMarked
package dev.flotilla.matching;

import org.jspecify.annotations.NullMarked;
