/** Push mode: runs each member's agent in the hub's process, and answers for the hub what an agent cannot know. */
@NullMarked
package dev.flotilla.push;

import org.jspecify.annotations.NullMarked;
