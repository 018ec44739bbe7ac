using UnityEngine;

namespace Nearcast.Samples
{
    /// <summary>Put it on an empty object and press Play: a player walks past a row of trees. Select the player to see what it holds.</summary>
    public sealed class Meadow : MonoBehaviour
    {
        private const float Spacing = 50, Length = 1000, Speed = 20;

        private Transform player;

        private void Awake()
        {
            gameObject.AddComponent<NearcastWorld>();
            for (float x = 0; x <= Length; x += Spacing)
            {
                var tree = new GameObject($"Tree at {x}");
                tree.transform.position = new Vector3(x, 0, 10);
                tree.AddComponent<NearcastEntity>().IsStatic = true;
            }
            player = new GameObject("Player").transform;
            player.gameObject.AddComponent<NearcastObserver>();
            player.gameObject.AddComponent<ShowWhatIsSeen>();
        }

        private void Update() => player.position = new Vector3(Time.time * Speed % Length, 0, 0);
    }
}
