namespace Nearcast
{
    /// <summary>Says in a framework's own terms why a client has an object, or does not.</summary>
    internal static class InterestReport
    {
        public static string Explain(NetworkInterest interest, TrackedClient client, TrackedObject item)
        {
            string state = interest.IsShown(client.Connection, item) ? "Shown" : "Hidden";
            if (interest.World == null) return $"{state}: each client is shown only what it owns. {interest.Problem}";
            Explanation answer = interest.World.Explain(client.Observer, item.Entity);
            string cause = Cause(answer, client, item) ?? interest.World.ExplainText(client.Observer, item.Entity);
            if (answer.IsIn == (state == "Shown")) return $"{state}: {cause}";
            if (!answer.IsIn) return $"Shown until the next tick, or by the framework's own rules: {cause}";
            return answer.IsHeld ? $"Hidden by the framework's own rules, although {cause}" : $"Waiting for a tick or the budget: {cause}";
        }

        private static string Cause(in Explanation answer, TrackedClient client, TrackedObject item) => answer.Reason switch
        {
            InterestReason.Scope or InterestReason.Layers or InterestReason.Far when client.Viewpoints.Count == 0 && !item.Rules.IsHidden =>
                "the connection has no player to look from.",
            InterestReason.Never => "another of the framework's conditions, or an override, hides it.",
            InterestReason.Scope => "it is in another scene or match.",
            InterestReason.Group => $"it belongs to team '{item.Rules.Team}', and the connection owns nothing in that team.",
            InterestReason.Layers => "only its owner sees it. It is set to hidden, or its match, team or range is empty or impossible.",
            InterestReason.Carrier => $"it rides in '{item.Carrier?.Transform.name}', which is hidden.",
            InterestReason.Riding => $"it rides in '{item.Carrier?.Transform.name}'.",
            InterestReason.Claimed when item.Owner == client => "the connection owns it.",
            InterestReason.Reach => "distance does not count for it.",
            _ => null,
        };
    }
}
