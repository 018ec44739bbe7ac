using System;
using UnityEngine;

namespace Nearcast
{
    /// <summary>The one hidden object that ticks <see cref="ObjectSpawnerScheduler"/> in play mode.</summary>
    [AddComponentMenu("")]
    internal sealed class SchedulerDriver : MonoBehaviour
    {
        private static SchedulerDriver instance;
        private static bool isQuitting;

        // With domain reload switched off, statics still hold the last run's spawners.
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        private static void OnEnterPlayMode()
        {
            Stop();
            Connect();
        }

#if UNITY_EDITOR
        // A reload during play keeps game objects but not statics, so the driver must go with them.
        [UnityEditor.InitializeOnLoadMethod]
        private static void OnScriptsLoaded()
        {
            Connect();
            UnityEditor.AssemblyReloadEvents.beforeAssemblyReload += Stop;
        }
#endif

        private static void Connect()
        {
            ObjectSpawnerScheduler.DefaultTimeSource = () => Time.time;
            ObjectSpawnerScheduler.Joined = EnsureRunning;
            isQuitting = false;
            Application.quitting += OnQuitting;
        }

        // Deaths during the last teardown make spawners join, and an object made then would outlive its scene.
        private static void OnQuitting() => isQuitting = true;

        private static void EnsureRunning()
        {
            if (instance != null || isQuitting || !Application.isPlaying) return;
            var host = new GameObject("Nearcast scheduler") { hideFlags = HideFlags.HideInHierarchy };
            DontDestroyOnLoad(host);
            instance = host.AddComponent<SchedulerDriver>();
        }

        private static void Stop()
        {
            if (instance != null) DestroyImmediate(instance.gameObject);
            instance = null;
            Application.quitting -= OnQuitting;
            ObjectSpawnerScheduler.Reset();
        }

        private void Update() => ObjectSpawnerScheduler.Tick(DateTime.UtcNow);
    }
}
