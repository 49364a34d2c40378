package dev.flotilla.api.work;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ShownValues;

/** One field in which a copy differs from its manifest. */
public record Drift(
        @JsonPropertyDescription("A JSON pointer into the copy; empty if the whole copy is missing.")
        String path,

        @JsonPropertyDescription("The field manager that wrote it, if the member knows.")
        String manager,

        @JsonPropertyDescription("The manifest's value as JSON; empty if it has none. A Secret's is hidden.")
        String wanted,

        @JsonPropertyDescription("The copy's value, likewise.")
        String found) {
    public static final Drift MISSING = new Drift("", "", "", "");

    public Drift withoutValues() {
        return new Drift(path, manager, ShownValues.hidden(wanted), ShownValues.hidden(found));
    }

    /** Names the field and its manager, and no value. */
    public String subject() {
        return path.isEmpty() ? "the whole copy" : path + (manager.isEmpty() ? "" : " (by " + manager + ")");
    }

    @Override
    public String toString() {
        return path.isEmpty() ? "the copy has been deleted" : subject() + ": " + ShownValues.change(wanted, found);
    }
}
