//! The keys that BookSim knows.

/// Those that can change a result.
const SIMULATION: &str = "alloc_iters arb_type batch_count batch_size buf_size buffer_policy \
    burst_alpha burst_beta burst_r1 c channel_file class_priority classes credit_delay fail_seed \
    feedback_aging_scale feedback_offset hold_switch_for_packet in_ports include_queuing \
    injection_process injection_rate injection_rate_uses_flits input_speedup internal_speedup k \
    link_failures max_held_slots max_outstanding_requests max_samples measure_stats n network_file \
    noq num_vcs out_ports output_buffer_size output_delay output_speedup packet_size \
    packet_size_rate perm_seed priority private_buf_end_vc private_buf_size private_buf_start_vc \
    private_bufs read_reply_begin_vc read_reply_end_vc read_reply_size read_reply_subnet \
    read_request_begin_vc read_request_end_vc read_request_size read_request_subnet reorder router \
    routing_delay routing_function sample_period seed sim_count sim_type spec_check_cred \
    spec_check_elig spec_mask_by_reqs spec_sw_allocator speculative split_packets st_final_delay \
    st_prepare_delay subnets sw_alloc_delay sw_allocator topology traffic use_noc_latency \
    use_read_write vc_alloc_delay vc_allocator vc_buf_size vc_busy_when_full vc_prioritize_empty \
    vc_priority_donation vc_shuffle_requests vct wait_for_tail_credit warmup_periods \
    write_fraction write_reply_begin_vc write_reply_end_vc write_reply_size write_reply_subnet \
    write_request_begin_vc write_request_end_vc write_request_size write_request_subnet x xr y yr";

/// Those for its reports, its power model and its tests of convergence.
const REPORTS: &str = "acc_stopping_thres acc_warmup_thres active_packets_out channel_sweep \
    channel_width deadlock_warn_timeout ejected_flits_out flit_timing free_credits_out \
    injected_flits_out latency_thres max_credits_out outstanding_credits_out pair_stats \
    power_output_file print_activity print_csv_results received_flits_out sent_flits_out \
    sent_packets_out sim_power stats_out stopping_thres stored_flits_out tech_file \
    used_credits_out viewer_trace warmup_thres watch_file watch_flits watch_out watch_packets \
    watch_transactions";

/// Those that its own examples still have, though it has dropped them.
const RETIRED: &str = "limit physical_subnetworks";

/// Those that GPGPU-Sim adds.
const GPGPU_SIM: &str = "boundary_buffer_size display_hop_dist display_lat_dist \
    display_pair_latency ejection_buffer_size enable_link_stats fixed_lat_per_hop flit_size \
    input_buffer_size matlab_output memory_node_map network_count output_extra_latency \
    perfect_icnt use_map";

pub(super) fn all() -> impl Iterator<Item = &'static str> {
    [SIMULATION, REPORTS, RETIRED, GPGPU_SIM].into_iter().flat_map(str::split_whitespace)
}
