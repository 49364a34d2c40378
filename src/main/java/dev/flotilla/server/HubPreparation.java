package dev.flotilla.server;

import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.election.HubChecks;
import dev.flotilla.kube.hub.Templates;
import java.time.Instant;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The control plane needs a hub that no other controls, with its definitions installed. */
final class HubPreparation implements Preparation {
    private static final Logger LOG = LoggerFactory.getLogger(HubPreparation.class);

    private final ApiServer hub;
    private final Templates templates;
    private final Installer installer;
    private final InitialBudget budget;
    private boolean inspected;

    HubPreparation(HubConnection hub, Templates templates, Installer installer, FlotillaProperties properties) {
        this.hub = hub.server();
        this.templates = templates;
        this.installer = installer;
        budget = new InitialBudget(hub.server(), properties.initialDeletionBudget());
    }

    @Override
    public String obstacle() {
        String refusal = HubChecks.refusal(hub, Instant.now());
        return refusal.isEmpty() ? installer.obstacle() : refusal;
    }

    @Override
    public void prepare(Runnable retryInformers) {
        budget.noteIfOwed();
        if (installer.install()) {
            retryInformers.run();
        }
        budget.provide();
        if (!inspected && HubChecks.runsWorkloadControllers(hub)) {
            LOG.warn(
                    "the hub seems to run workload controllers: templates would also run on the hub itself, and their status would be fought over."
                            + " Give its kube-controller-manager only the controllers that docs/architecture.md lists");
        }
        List<String> plugins = inspected ? List.of() : HubChecks.harmfulPlugins(hub);
        if (!plugins.isEmpty()) {
            LOG.warn(
                    "the hub would refuse Pods or never finish deleting claims. Give its kube-apiserver --disable-admission-plugins={}",
                    String.join(",", plugins));
        }
        inspected = true;
    }

    @Override
    public void hubReturned() {
        templates.rediscover();
    }
}
