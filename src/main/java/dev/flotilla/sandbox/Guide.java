package dev.flotilla.sandbox;

/** The text that a ready sandbox greets its user with. */
final class Guide {
    private static final String ROW = "  %-9s%-12s%-15s%s%n";

    private Guide() {}

    static String text(Folder folder, String signInLink) {
        var clusters = new StringBuilder(ROW.formatted("CLUSTER", "REGION", "NODES", "KUBECONFIG"));
        clusters.append(ROW.formatted(Sandbox.HUB, "-", "-", folder.kubeconfig(Sandbox.HUB)));
        for (SandboxMember member : SandboxMember.ALL) {
            String nodes = member.nodes() + " x " + member.coresPerNode() + " cores";
            clusters.append(ROW.formatted(member.name(), member.region(), nodes, folder.kubeconfig(member.name())));
        }
        return """

                The sandbox is ready.

                %s
                The API servers are real. The nodes are simulated: pods become Ready, but no container runs.

                In another terminal, try:

                  source %s
                  kubectl apply -f %s
                  kubectl get deployment nginx
                  kubectl get pods --context member1

                Dashboard: %s
                Gateway:   %s
                Logs:      %s

                Ctrl-C stops everything.""".formatted(
                        clusters,
                        Folder.quoted(folder.shellSettings()),
                        Folder.quoted(folder.sample()),
                        signInLink,
                        folder.kubeconfig(Sandbox.GATEWAY),
                        folder.logs());
    }
}
