package dev.flotilla.cli;

import dev.flotilla.admin.rest.Actions;
import dev.flotilla.admin.rest.RolloutActions;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.rollout.RolloutRequest;
import dev.flotilla.kube.client.ApiServer;
import java.io.PrintWriter;
import java.time.temporal.ChronoUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rollout",
        description = "Follow and steer a staged rollout.",
        subcommands = {
            RolloutCommand.Status.class,
            RolloutCommand.History.class,
            RolloutCommand.Approve.class,
            RolloutCommand.Pause.class,
            RolloutCommand.Resume.class,
            RolloutCommand.Abort.class,
            RolloutCommand.Retry.class,
            RolloutCommand.Undo.class
        })
final class RolloutCommand {
    private static final ResourceType WHO_AM_I =
            ResourceType.clusterScoped("authentication.k8s.io/v1", "SelfSubjectReview", "selfsubjectreviews");

    private static RolloutActions rolloutsOn(ApiServer hub) {
        Supplier<String> user = () -> hub.create(WHO_AM_I, Json.object())
                .at("/status/userInfo/username")
                .asString("");
        return new RolloutActions(hub, user, UnaryOperator.identity());
    }

    private abstract static class Show extends ActionCommand<RolloutActions.Status> {
        @Mixin
        TemplateOptions options;

        @Override
        RolloutActions.Status act(ApiServer hub, String usualNamespace) {
            return rolloutsOn(hub).status(options.resolve(hub, usualNamespace).id());
        }
    }

    @Command(name = "status", description = "Show each cluster's revision, and what the rollout waits for.")
    static final class Status extends Show {
        @Override
        void print(RolloutActions.Status status, PrintWriter out) {
            out.println(Table.plain(status.reason() + (status.message().isEmpty() ? "" : ": " + status.message())));
            var table = new Table("CLUSTER", "REVISION");
            status.clusters()
                    .forEach((cluster, number) ->
                            table.row(cluster, number + (number == status.stable() ? " (stable)" : "")));
            table.print(out);
        }
    }

    @Command(
            name = "history",
            description = "Show the kept revisions, what became of each, and who had a hand in that.")
    static final class History extends Show {
        @Override
        void print(RolloutActions.Status status, PrintWriter out) {
            var table = new Table("REVISION", "CREATED", "OUTCOME", "REQUESTS");
            for (RolloutRecord.Entry entry : status.revisions()) {
                table.row(
                        entry.number() + (entry.number() == status.stable() ? " (stable)" : ""),
                        entry.created().truncatedTo(ChronoUnit.SECONDS).toString(),
                        entry.outcome().isEmpty() ? status.reason() : entry.outcome(),
                        entry.acts().stream()
                                .map(act -> (act.action().word() + " " + act.stage()).strip() + " by " + act.user())
                                .collect(Collectors.joining(", ")));
            }
            table.print(out);
        }
    }

    private abstract static class Ask extends ActionCommand.Plain {
        @Mixin
        TemplateOptions options;

        private final RolloutRequest.Action action;

        @Option(
                names = "--revision",
                paramLabel = "NUMBER",
                description = "Approve, abort or retry only if this is still the newest revision.")
        private @Nullable Integer revision;

        Ask(RolloutRequest.Action action) {
            this.action = action;
        }

        @Override
        Actions.Result act(ApiServer hub, String usualNamespace) {
            return rolloutsOn(hub).ask(options.resolve(hub, usualNamespace).id(), action, revision);
        }
    }

    @Command(name = "approve", description = "Let the stage that waits for an approval start.")
    static final class Approve extends Ask {
        Approve() {
            super(RolloutRequest.Action.APPROVE);
        }
    }

    @Command(
            name = "pause",
            description = "Give no more clusters a new revision, later edits included, and stop the clocks.")
    static final class Pause extends Ask {
        Pause() {
            super(RolloutRequest.Action.PAUSE);
        }
    }

    @Command(name = "resume", description = "Undo a pause.")
    static final class Resume extends Ask {
        Resume() {
            super(RolloutRequest.Action.RESUME);
        }
    }

    @Command(name = "abort", description = "Return every copy to the stable revision. The template stays as it is.")
    static final class Abort extends Ask {
        Abort() {
            super(RolloutRequest.Action.ABORT);
        }
    }

    @Command(name = "retry", description = "Start a failed or aborted revision again, at the first stage.")
    static final class Retry extends Ask {
        Retry() {
            super(RolloutRequest.Action.RETRY);
        }
    }

    @Command(
            name = "undo",
            description = "Write a kept revision back to the template. Overrides and the replica count stay.")
    static final class Undo extends ActionCommand.Plain {
        @Mixin
        TemplateOptions options;

        @Option(
                names = "--to-revision",
                paramLabel = "NUMBER",
                description = "Default: the stable one, or the one that was stable before it.")
        private @Nullable Integer revision;

        @Override
        Actions.Result act(ApiServer hub, String usualNamespace) {
            TemplateOptions.Template template = options.resolve(hub, usualNamespace);
            return rolloutsOn(hub).undo(template.type(), template.id().key(), revision);
        }
    }
}
