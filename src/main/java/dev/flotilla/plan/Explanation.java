package dev.flotilla.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.Drift;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.Health;
import dev.flotilla.fate.Fate;
import dev.flotilla.interpreter.Source;
import dev.flotilla.scheduler.Account;
import dev.flotilla.scheduler.Filter;
import dev.flotilla.state.Cause;
import dev.flotilla.state.CopyState;
import dev.flotilla.state.State;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One account of a template's whole path, from policy to members. It holds no data of a Secret.
 *
 * @param summary the state in one sentence
 * @param next what to do about it; empty if nothing is stuck
 * @param causes all that is true of it, of which the first gives the three above
 * @param policy the policy that claims the template, as "Kind namespace/name"; empty if none does
 * @param policies the winner, the policies that lost to it, and those that nearly match
 * @param binding null if there is none
 * @param requiredBy the bindings of the workloads that take it along as a dependency
 * @param scheduling null if no placement is decided here
 * @param clusters every cluster of the fleet, in name order
 * @param interpreters who answers each question that is defined for the kind
 * @param failback its rebalance policy, and how far a return has come
 * @param autoscaling the FederatedHPAs that name it, each followed by its conditions
 * @param driftPolicy the one that governs its copies, as "Kind namespace/name"; empty if none does
 * @param rollout null unless its changes are staged
 */
@RecordBuilder
public record Explanation(
        ObjectId template,
        State state,
        String summary,
        String next,
        List<Cause> causes,
        List<Mistake> mistakes,
        String policy,
        List<PolicyVerdict> policies,
        @Nullable Key binding,
        List<Key> requiredBy,
        @Nullable Scheduling scheduling,
        List<Member> clusters,
        List<Answerer> interpreters,
        List<String> failback,
        List<String> autoscaling,
        String driftPolicy,
        @Nullable Rollout rollout)
        implements ExplanationBuilder.With {

    public enum Standing {
        WON,
        LOST,
        NEAR_MISS
    }

    public record PolicyVerdict(String kind, Key policy, Standing standing, String reason) {}

    /** {@code reason} is the Scheduled condition's; the rest is as in {@link Account}. */
    public record Scheduling(
            @JsonInclude(JsonInclude.Include.ALWAYS) boolean placed,
            String reason,
            String message,
            String trigger,
            String strategy,
            String affinityTerm,
            List<String> failedTerms) {}

    /**
     * One cluster.
     *
     * @param filter the one that rejected it, if any
     * @param detail why it was rejected or passed over, or the arithmetic of its share
     * @param problem why its Work cannot be rendered; empty if it can
     * @param copy null if it neither has nor needs one
     * @param fate null likewise
     */
    @RecordBuilder
    public record Member(
            String name,
            Account.Verdict verdict,
            @Nullable Filter filter,
            @JsonInclude(JsonInclude.Include.ALWAYS) int replicas,
            String detail,
            List<OverrideEffect> overrides,
            String problem,
            @Nullable Copy copy,
            @Nullable CopyFate fate,
            @Nullable EvictionTask eviction)
            implements ExplanationMemberBuilder.With {}

    /**
     * What becomes of a copy.
     *
     * @param reason that of a hold, or the cause of a release or a deletion
     * @param message completes "the copy ..."
     */
    public record CopyFate(Action action, String reason, String message) {
        public enum Action {
            WRITE,
            HOLD,
            RELEASE,
            DELETE
        }

        static CopyFate of(Fate fate) {
            if (fate instanceof Fate.Hold hold) {
                return new CopyFate(Action.HOLD, hold.reason().name(), fate.describe());
            }
            if (fate instanceof Fate.Release release) {
                return new CopyFate(Action.RELEASE, release.cause().name(), fate.describe());
            }
            return fate instanceof Fate.Delete delete
                    ? new CopyFate(Action.DELETE, delete.cause().name(), fate.describe())
                    : new CopyFate(Action.WRITE, "", fate.describe());
        }
    }

    /**
     * A staged rollout.
     *
     * @param reason that of the RolledOut condition, as is the message
     * @param evidence on what a copy passes its stage
     * @param revisions the one that each cluster is to have
     */
    public record Rollout(
            Key policy,
            String reason,
            String message,
            List<String> stages,
            String evidence,
            Map<String, Integer> revisions) {}

    public record OverrideEffect(
            String kind,
            Key policy,
            @JsonInclude(JsonInclude.Include.ALWAYS) int rule,
            List<FieldChange> changes) {}

    /**
     * A {@link CopyState}, written out.
     *
     * @param judged whether its kind has a notion of health
     * @param readiness as "2 of 3 ready"; empty for a kind that counts no pods
     * @param reasons what the member names as wrong with it
     * @param away whether its cluster is not ready, so that the rest is old
     */
    @RecordBuilder
    public record Copy(
            CopyState.Phase state,
            Health health,
            @JsonInclude(JsonInclude.Include.ALWAYS) boolean judged,
            String message,
            String readiness,
            List<String> reasons,
            boolean away,
            @Nullable Instant awaySince,
            List<Drift> drift)
            implements ExplanationCopyBuilder.With {

        public static Copy of(CopyState copy) {
            Condition away = copy.away();
            return new Copy(
                    copy.phase(),
                    copy.health(),
                    copy.report().judged(),
                    copy.phase() == CopyState.Phase.FAILED ? copy.message() : "",
                    copy.readiness(),
                    copy.report().reasons(),
                    away != null,
                    away == null ? null : away.lastTransitionTime(),
                    copy.report().drift());
        }
    }

    /** {@code name} is that of the customization or webhook; empty for a built-in rule. */
    public record Answerer(String operation, Source.Origin origin, String name) {}
}
