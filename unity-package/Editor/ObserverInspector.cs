using UnityEditor;
using UnityEngine;

namespace Nearcast
{
    /// <summary>In play mode, says why an observer sees a chosen entity or does not.</summary>
    [CustomEditor(typeof(NearcastObserver))]
    internal sealed class ObserverInspector : Editor
    {
        private NearcastEntity subject;

        public override bool RequiresConstantRepaint() => Application.isPlaying && subject != null;

        public override void OnInspectorGUI()
        {
            DrawDefaultInspector();
            if (!Application.isPlaying) return;
            subject = (NearcastEntity)EditorGUILayout.ObjectField("Explain", subject, typeof(NearcastEntity), true);
            if (subject != null) EditorGUILayout.HelpBox(((NearcastObserver)target).Explain(subject), MessageType.Info);
        }
    }
}
