/**
 * Which copies exist, and which may go: {@link dev.flotilla.fate.Fates} is the one decision. The live loop, plan,
 * what-if and explain all ask it, and nothing else may decide that a copy is written or deleted.
 */
@NullMarked
package dev.flotilla.fate;

import org.jspecify.annotations.NullMarked;
