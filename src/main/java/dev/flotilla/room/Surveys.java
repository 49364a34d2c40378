package dev.flotilla.room;

import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/** The rooms that this process has counted itself, in the members that it is connected to. */
public interface Surveys {

    /** {@code taken} is when the count began. */
    record Survey(Room room, Instant taken) {}

    Optional<Survey> surveyOf(String cluster);

    /** Hears of each probe of a member, whatever it found. */
    void onProbe(Consumer<String> listener);
}
