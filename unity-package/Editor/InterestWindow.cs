using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Nearcast
{
    /// <summary>Shows what one connection of a running server holds, and why another object is hidden from it.</summary>
    internal sealed class InterestWindow : EditorWindow
    {
        // A row costs a native call and some text on every repaint.
        private const int MostRows = 300;

        private TrackedClient client;
        private GameObject subject;
        private Vector2 scroll;

        [MenuItem("Window/Nearcast/Interest")]
        private static void Open() => GetWindow<InterestWindow>("Interest");

        private static string NameOf(TrackedClient client) =>
            client.Viewpoints.Count > 0 && client.Viewpoints[0].Transform != null ? $"{client.Connection} ({client.Viewpoints[0].Transform.name})" : $"{client.Connection} (no player)";

        private void OnInspectorUpdate() => Repaint();

        private void OnGUI()
        {
            foreach (NetworkInterest failed in NetworkInterest.Running.Where(server => server.Problem != null)) EditorGUILayout.HelpBox(failed.Problem, MessageType.Error);
            (NetworkInterest Server, TrackedClient Client)[] choices = NetworkInterest.Running.SelectMany(server => server.Clients.Select(each => (server, each))).ToArray();
            if (choices.Length == 0)
            {
                EditorGUILayout.HelpBox("Start a server or host that uses Nearcast, and connect a client.", MessageType.Info);
                return;
            }

            // A list takes a slash for a submenu, and merges equal names.
            string[] names = choices.Select((choice, index) => $"{index + 1}. {NameOf(choice.Client).Replace('/', '|')}").ToArray();
            int chosen = EditorGUILayout.Popup("Connection", System.Math.Max(0, System.Array.FindIndex(choices, choice => choice.Client == client)), names);
            NetworkInterest interest = choices[chosen].Server;
            client = choices[chosen].Client;

            subject = (GameObject)EditorGUILayout.ObjectField("Explain", subject, typeof(GameObject), true);
            if (subject != null) EditorGUILayout.HelpBox(Explain(interest), MessageType.Info);

            TrackedObject[] shown = interest.Objects.Where(item => item.Transform != null && interest.IsShown(client.Connection, item)).ToArray();
            EditorGUILayout.LabelField("Holds", $"{shown.Length} of {interest.Objects.Count} objects" + (shown.Length > MostRows ? $"; the first {MostRows} follow" : ""));
            scroll = EditorGUILayout.BeginScrollView(scroll);
            foreach (TrackedObject item in shown.Take(MostRows)) EditorGUILayout.LabelField(item.Transform.name, InterestReport.Explain(interest, client, item));
            EditorGUILayout.EndScrollView();
        }

        private string Explain(NetworkInterest interest)
        {
            for (Transform place = subject.transform; place != null; place = place.parent)
                if (interest.Objects.FirstOrDefault(item => item.Transform == place) is TrackedObject found) return InterestReport.Explain(interest, client, found);
            return "The server has not spawned it.";
        }
    }
}
