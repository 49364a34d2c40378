package dev.flotilla.interpreter.builtin;

/** The rules of volumes and their claims. */
final class Storage {
    private Storage() {}

    static Rules volume() {
        return new Rules()
                .aggregation((status, template, reports) ->
                        Phases.aggregate(status, reports, "Failed", "Pending", "Available", "Bound", "Released"));
    }

    static Rules claim() {
        return new Rules()
                .health(copy -> Trees.text(copy.path("status"), "phase").equals("Bound"))
                .aggregation(
                        (status, template, reports) -> Phases.aggregate(status, reports, "Lost", "Pending", "Bound"));
    }
}
