package dev.flotilla.api.rollout;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.json.Json;
import io.fabric8.generator.annotation.Required;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where one template's rollout stands. It names revisions and holds none of their content. */
public record RolloutRecord(
        Meta metadata,

        @JsonPropertyDescription("Written by Flotilla alone.") @Required
        State spec) implements ApiObject {
    public enum Phase {
        @JsonProperty("Complete")
        COMPLETE,
        @JsonProperty("Progressing")
        PROGRESSING,
        @JsonProperty("AwaitingApproval")
        AWAITING_APPROVAL,
        @JsonProperty("Halted")
        HALTED,
        @JsonProperty("RolledBack")
        ROLLED_BACK;

        public String wireName() {
            return Json.MAPPER.convertValue(this, String.class);
        }

        public boolean failed() {
            return this == HALTED || this == ROLLED_BACK;
        }

        public boolean underWay() {
            return this == PROGRESSING || this == AWAITING_APPROVAL;
        }
    }

    @RecordBuilder
    public record State(
            @JsonPropertyDescription("The template.") @Required
            ObjectId template,

            @JsonPropertyDescription("The policy that governs it.") @Required
            Key policy,

            @JsonPropertyDescription("The last revision that passed every stage, or else the first.")
            int stable,

            @JsonPropertyDescription("The revision that the template and its overrides now make.")
            int target,

            @JsonPropertyDescription("How far the target has come.") @Required
            Phase phase,

            @JsonPropertyDescription("Whether someone has paused it.")
            boolean paused,

            @JsonPropertyDescription("Whether nothing has advanced for twice the deadline, beyond the soak.")
            boolean stalled,

            @JsonPropertyDescription("The stage that it has reached.")
            String stage,

            @JsonPropertyDescription("Why it failed.") String failure,

            @JsonPropertyDescription("The stages that have passed, whose clusters all get the target.")
            List<RolloutPolicy.Stage> passed,

            @JsonPropertyDescription("The clusters that have been given another revision than the stable one.")
            List<Assignment> clusters,

            @JsonPropertyDescription("For how long the present stage has been healthy.") @Nullable
            Stopwatch soak,

            @JsonPropertyDescription("When it last advanced.") @Nullable
            Instant advancedAt,

            @JsonPropertyDescription("The revisions that are kept, oldest first.")
            List<Entry> revisions,

            @JsonPropertyDescription("The UIDs of the requests that are dealt with, but not yet deleted.")
            List<String> handled)
            implements RolloutRecordStateBuilder.With {

        public Optional<Entry> revision(int number) {
            return revisions.stream().filter(entry -> entry.number() == number).findFirst();
        }

        /** The revisions that run somewhere, may be about to, or would be restored. */
        public Set<Integer> inUse() {
            return Stream.concat(Stream.of(stable, target), clusters.stream().map(Assignment::revision))
                    .collect(Collectors.toSet());
        }

        /** As the binding's condition gives it. */
        public String reason() {
            return paused && phase.underWay() ? "Paused" : phase.wireName();
        }
    }

    public record Assignment(
            @JsonPropertyDescription("The cluster.") @Required
            String name,

            @JsonPropertyDescription("The revision that it is to have.")
            int revision,

            @JsonPropertyDescription("For how long it has not been healthy at that.") @Nullable
            Stopwatch unwell) {}

    /** Time in which nobody was looking does not count, so a single date would not do. */
    public record Stopwatch(
            @JsonPropertyDescription("The time that has been counted.")
            long millis,

            @JsonPropertyDescription("Up to when.") @Required
            Instant until) {}

    @RecordBuilder
    public record Entry(
            @JsonPropertyDescription("Counts up from 1.") int number,

            @JsonPropertyDescription("The TemplateRevision that holds its content.") @Required
            String name,

            @JsonPropertyDescription("A hash of that content.") @Required
            String digest,

            @JsonPropertyDescription("When it was first seen.") @Required
            Instant created,

            @JsonPropertyDescription("Complete, RolledBack, Halted or Superseded; empty while it is under way.")
            String outcome,

            @JsonPropertyDescription("What its copies refer to.")
            List<ResourceSelector> dependencies,

            @JsonPropertyDescription("Who approved, paused, resumed, aborted or retried it.")
            List<Act> acts)
            implements RolloutRecordEntryBuilder.With {}

    public record Act(
            @JsonPropertyDescription("What was asked for.") @Required
            RolloutRequest.Action action,

            @JsonPropertyDescription("The stage, for an approval.")
            String stage,

            @JsonPropertyDescription("Who asked, as the hub knows them.")
            String user,

            @JsonPropertyDescription("When.") @Required Instant time) {}

    /** Where a template's record, revisions and requests are kept. */
    public static String namespaceOf(ObjectId template) {
        return template.namespace().isEmpty() ? Names.SYSTEM_NAMESPACE : template.namespace();
    }
}
